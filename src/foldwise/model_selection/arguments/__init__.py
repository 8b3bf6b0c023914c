"""Reading scikit-learn's arguments into one `Call`, or leaving the call to scikit-learn."""
