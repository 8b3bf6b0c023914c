"""Imputers, encoders and scalers, fitted on each training set as a change of variables."""
