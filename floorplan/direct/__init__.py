"""The direct style in plain numbers: its stages, adders and winners."""
