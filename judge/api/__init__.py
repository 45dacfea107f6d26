"""The judge's operations, one module each, for `judge.Judge`, the commands and the plugin.

Nothing here prints, exits or handles a signal.
"""
