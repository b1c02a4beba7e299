"""The engines that write text, extractive and LLM, with the citation check and the usage ledger."""
