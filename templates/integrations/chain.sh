# The hook that was here runs under its own name, among links to what stood beside it.
pensieve_hook={{name}}
pensieve_hooks=$(cd "$(dirname "$0")" && pwd -P)
pensieve_aside=$pensieve_hooks.before-pensieve
for pensieve_path in "$pensieve_hooks"/* "$pensieve_hooks"/.[!.]*; do
  pensieve_name=${pensieve_path##*/}
  case $pensieve_name in *.sample) continue ;; esac
  if [ -e "$pensieve_path" ] && [ ! -e "$pensieve_aside/$pensieve_name" ] && [ "$pensieve_name" != "$pensieve_hook" ]; then
    ln -s "../${pensieve_hooks##*/}/$pensieve_name" "$pensieve_aside/$pensieve_name" 2>/dev/null
  fi
done
if [ -L "$0" ] && [ "${0##*/}" != "$pensieve_hook" ]; then # Another hook is a link to this one.
  ln -sf "../${pensieve_aside##*/}/$pensieve_hook" "$pensieve_aside/${0##*/}"
  pensieve_hook=${0##*/}
fi
exec "$pensieve_aside/$pensieve_hook" "$@"
