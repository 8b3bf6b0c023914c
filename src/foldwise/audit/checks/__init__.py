"""What only an audit or a result shows. These are reported, and never change a split."""
