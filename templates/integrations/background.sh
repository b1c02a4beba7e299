  (pensieve --dir "$pensieve_bank" {{command}} </dev/null >/dev/null 2>&1 &)
