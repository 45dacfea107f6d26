"""The uses of the judge, one module each. `judge.Judge`, the commands and the plugin call these.

Nothing here prints, exits or handles a signal.
"""
