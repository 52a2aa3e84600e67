"""What the log tells people: timelines, audits and backtests."""
