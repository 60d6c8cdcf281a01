"""The course around the library: exercises, lesson figures and the command line."""
