"""The recipe of the shipped model: `python -m training.build DATA WORK`."""
