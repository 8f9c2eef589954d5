"""What gives somebody a hold on the machine, or wears it down."""
