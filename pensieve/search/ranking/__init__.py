"""The one place that chooses text: ranking passages, judging them, and picking what is shown."""
