"""Every statistical setting of the package, with its reason. The core's are in settings.hpp.

Limits on work and allowances for round-off stand beside the code that they serve.
"""

# What counts as evidence

LEVEL = 1e-3
"""The chance that noise alone admits a term of time, in all the tries of one decision."""

FEW = 10
"""Fewer observations than this show nothing of a share, a quantile or a distribution."""

SLIGHT = 0.1
"""A share of a variance, or of a series' cells, that is too small to change what it shows."""

WILD = 6
"""Standard deviations that no normal shock reaches, in any panel that fits in memory."""

SAMPLED_SERIES = 64
"""Series on which a decision for the whole panel is made. More would err together with these."""

ALARMS = 0.01
"""The share of ordinary residuals that pass the threshold of an alarm."""

REPORTED = 0.05
"""The least chance of a link that is kept among the doubtful ones."""

# Cleaning

USUAL_CODES = (-99.0, -999.0, -9999.0, -99999.0)
"""What agencies write for a missing value."""

RECURS = 3
"""Times that a value must occur to be such a code: two can be a coincidence."""

ROUNDING = 1e-4
"""Of a total's variance: published figures add up no better than this."""

STEADY = 0.8
"""The correlation of a series' ranks with time, from which they are little more than its dates."""

# Memory and inertia

SHORT_LAGS = 8
"""Lags with a weight of their own: enough for a smooth signal, or for a week of days."""

LEVEL_WINDOWS = (4, 16, 64)
"""Periods over which a level is averaged. Together they come near to any exponential average."""

LONGEST_DELAY = 4
"""Periods after which a response is sought unasked, besides the lengths of the calendar."""

# Seasons

USUAL_SEASONS = (7, 12, 24, 52, 168, 365.25)
"""The calendar's cycles in days, months, hours and weeks: the likeliest in rows without dates."""

LONGEST_SEASON = 400
"""Periods that a season without dates, or a seasonal lag, may have: a year of days."""

SEASONS_AVERAGED = 4
"""Past cycles that a changing season follows. More would trail it by years."""

YEARLY_HARMONICS = 6
"""Waves in a year of days or weeks: all that months have. Anything sharper is a holiday."""

BAND = 16
"""Frequencies on each side of a line that show its background, to within a quarter."""

# Volatility

VOLATILITY_WINDOWS = (8, 24, 64)
"""Periods over which the size of shocks is averaged: a burst, a spell and an era."""

LEAST_VARIANCE = 0.05
"""The share of a series' usual variance that is always expected, however calm it has been."""

WILD_SHARE = 0.05
"""Of a series' sum of squares: a cell that carries no more cannot make a link on its own."""

# Common shocks

MOST_SHOCKS = 24
"""More common shocks than this are sectors of a few players each, which links describe."""

LOADING_PRICE = 4
"""In chi-squared: twice Akaike's price, since the loadings are also the best of all directions."""

SERIES_PER_SHOCK = 3
"""Fewer series cannot identify a shock's loadings."""

EIGENVALUE_DROP = 1.2
"""The ratio to the next eigenvalue, from which a number of shocks is worth a try."""

MANY = 0.25
"""The share of the series that a shock must move to be common, and of rows to be more than rare."""

CLEAR_GAIN = 0.4
"""Edges per player that removing shocks must save, since it also takes real links away."""

NEARLY_EXACT = 0.03
"""Of a series' variance, or of the spread of a sum: private shocks are seldom so small."""

# Ranking pairs

REVERSED = 0.7
"""The share of a link's score that its reverse gets, since directions are less sure than links."""
