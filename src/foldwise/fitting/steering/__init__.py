"""Making the splits inside a fit obey the study's groups and time, and its weights reach the right parts.

`steer` is the mechanism. `folds`, `stopping`, `weights` and `labels` know what each kind of part needs.
"""
