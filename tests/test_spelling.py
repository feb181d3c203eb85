import pytest

from eigensweep.spelling import as_flag, as_key, option, spelled


@pytest.mark.parametrize(
    ("name", "value", "argument", "flag", "key"),
    [
        ("log_fitness", None, "log_fitness", "--log-fitness", "log_fitness"),
        ("sheet", "Run 2", "sheet='Run 2'", "--sheet 'Run 2'", "sheet: Run 2"),
        ("drift", True, "drift=True", "--drift", "drift: true"),
        ("time", False, "time=False", "--no-time", "time: false"),
        ("terms", None, "terms", "--term", "terms"),
    ],
)
def test_an_option_is_named_as_its_caller_types_it(name, value, argument, flag, key):
    with spelled(as_flag):
        with spelled(as_key):
            assert option(name, value) == key
        assert option(name, value) == flag
    assert option(name, value) == argument
