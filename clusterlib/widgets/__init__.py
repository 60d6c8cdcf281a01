"""The stepper and the workbench."""
