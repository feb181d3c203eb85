"""The claims of the publications, and the methods of discovery, put to the test."""
