# hermes-tui completion fish > ~/.config/fish/completions/hermes-tui.fish
function __hermes_tui_at
  set -l at ''
  set -l flag ''
  for word in (commandline -opc)[2..-1]
    if string match -q -- '-*' $word; set flag ''; end
    if test -n "$flag"; set flag ''; continue; end
    if contains -- $word __VALUED_FLAGS__; set flag $word; end
    switch "$at/$word"
      # __STEPS__
    end
  end
  test "$at" = "$argv[1]"
end
__OFFERS__
