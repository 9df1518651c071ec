"""The kinds of step. Each implements `base.Step`."""
