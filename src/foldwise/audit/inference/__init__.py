"""What every study looks for, and its split may obey: copies, entities and order in time."""
