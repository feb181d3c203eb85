import json

import jsonschema
import pytest

from eigensweep import reference
from eigensweep.bundle import ROOT
from eigensweep.io.yaml import read_mapping
from eigensweep.studies import BUILT_IN, study_class


def test_generated_files_are_current():
    for path, text in reference.files().items():
        assert path.read_text(encoding="utf-8") == text, "run: python -m eigensweep.reference"


@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_key_is_described(kind):
    fields = reference.described_fields(study_class(kind))
    assert [name for name, field in fields if not field.description] == []


def test_schema_accepts_the_shipped_configs_and_no_unknown_key():
    schema = json.loads((ROOT / "config" / "schema.json").read_bytes())
    for path in (ROOT / "config").glob("*.yaml"):
        jsonschema.validate(read_mapping(path), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"studies": {"a": {"kind": "rfmr", "ratess": [1, 2]}}}, schema)
