  pensieve_code=0
  pensieve_report=$(pensieve --dir "$pensieve_bank" check --staged 2>&1 </dev/null) || pensieve_code=$?
  [ "$pensieve_code" -eq 0 ] || printf 'pensieve check:\n%s\n' "$pensieve_report" >&2
  # 1 means findings. Any other failure is Pensieve's own, and never blocks a commit.
  if [ "$pensieve_code" -eq 1 ]; then {{on_findings}}; fi
