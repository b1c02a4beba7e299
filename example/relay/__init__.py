"""Parts of Relay, the invented webhook service that the bank in .pensieve-example/ describes."""
