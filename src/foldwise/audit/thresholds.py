"""The thresholds of the evidence. `python -m benchmarks.audit` measures what they come to."""

FEWEST_ROWS = 20  # in which anything is looked for
CHANCE = 1e-3  # the p-value under which a column's tie to the target is no accident

# Copies
COPY_RATE = 0.01
CROWD = 0.05  # a row that is this share of the table is a default value, and no copy
OVER_CHANCE = 5
SHARP, FAIRLY_SHARP, BLUNT = 0.9, 0.8, 0.5
NEAR_SHARP = 0.7  # close pairs, over those within twice the distance; rows along a line give 0.5
NEAR_SHARE = 0.1

# Entities
VERY_MANY_LEVELS, MANY_LEVELS, SOME_LEVELS = 100, 25, 8
MOST_REPEAT, SOME_REPEAT = 0.5, 0.3  # the share of the rows in levels that repeat
MATCH = 0.2
CLOSER = 0.8  # squared distance within a level, over that between adjacent levels
ENCODED = 0.99  # the correlation with a level's size or mean target, of a column that was made from it
EFFECT, LARGE_EFFECT = 0.05, 0.25  # the share of the target's variance that lies between levels

# Time and space
AUTOCORRELATION, Z = 0.25, 5
SOME_AUTOCORRELATION, SOME_Z = 0.08, 3.5
FAINT_Z = 2.3
DATED = 0.9  # the share of the rows that have a date
NEIGHBOURLY = 0.1  # the correlation of targets that are next to each other on the map

# Target leaks: the share of a blind guess's errors that a rule removes, or of the variance that it leaves
NEAR_EXACT, FAIRLY_EXACT, EXACT = 0.9, 0.96, 0.99
LOOSE, STRAYS = 0.75, 0.025  # enough too, where no more than this share of the rows break the rule
VALLEY = 1.8  # how much thinner values lie between two clusters than inside them
LEFT_BY_ONE, LEFT_BY_SUM, LEFT_BY_CLASS = 1e-3, 1e-4, 5e-3
FEW_COLUMNS = 5
APART = 0.8  # a column with this correlation holds two classes apart by its own strength

# Rare classes
RARE_ROWS = 10
RARE_SHARE = 0.1  # of an even share

# The fall in the quick model's score that makes a leak of weak evidence, and of strong
COSTLY, NOTICEABLE = 0.05, 0.01
TRIFLING = 0.025  # under this, rows that are merely alike are not worth a finding

# Results, in skill: 0 is the baseline and 1 is perfect
SLIGHT_SKILL = 0.25
OVERFIT_GAP, OVERFIT_KEPT = 0.3, 1 / 3
