"""Judge: rules, findings, stars and the verdict, as functions of one Run. No driver here."""
