pensieve_bank={{bank}}
if command -v pensieve >/dev/null 2>&1 && [ -d "$pensieve_bank" ]; then
{{body}}
fi
