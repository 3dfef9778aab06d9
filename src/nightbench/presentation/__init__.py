"""What pages, report and console say and show alike: wording, categories, sweeps and colours."""
