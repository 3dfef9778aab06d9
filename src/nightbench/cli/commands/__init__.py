"""One module per command, each with a function `command`. A trailing underscore is dropped from the name."""
