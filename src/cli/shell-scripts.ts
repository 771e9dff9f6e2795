// Each script wraps `wtask`: when the command is `enter` and it prints a folder, the shell goes there.

const POSIX_FUNCTION = `
wtask() {
  local word previous= verb= output
  for word in "$@"; do
    case "$previous:$word" in -C:* | *:-*) previous=$word ;; *) verb=$word; break ;; esac
  done
  if [ "$verb" != enter ]; then command wtask "$@"; return; fi
  output=$(command wtask "$@") || { word=$?; [ -z "$output" ] || printf '%s\\n' "$output"; return "$word"; }
  if [ -d "$output" ]; then builtin cd -- "$output"; else printf '%s\\n' "$output"; fi
}`;

const bash = `${POSIX_FUNCTION}
_wtask_complete() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    case "$word" in "\${COMP_WORDS[COMP_CWORD]}"*) COMPREPLY+=("$word") ;; esac
  done < <(command wtask complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -F _wtask_complete wtask
`;

const zsh = `${POSIX_FUNCTION}
_wtask_complete() {
  compadd -- \${(f)"$(command wtask complete -- "\${(@)words[2,CURRENT-1]}" 2>/dev/null)"} || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _wtask_complete wtask
`;

const fish = `
function wtask
  set -l previous ''
  set -l verb ''
  for word in $argv
    if test "$previous" != -C; and not string match -q -- '-*' $word
      set verb $word
      break
    end
    set previous $word
  end
  if test "$verb" != enter
    command wtask $argv
    return
  end
  set -l output (command wtask $argv)
  set -l code $status
  if test $code = 0; and test -d "$output"
    cd "$output"
  else
    string join \\n -- $output
    return $code
  end
end
complete -c wtask -f -a '(command wtask complete -- (commandline -opc)[2..] 2>/dev/null)'
`;

// PowerShell drops a bare -- from a function's arguments, so the function reads its own call again.
const powershell = `
function global:wtask {
  $program = Get-Command wtask -CommandType Application | Select-Object -First 1
  $words = @($args | ForEach-Object { if ($_ -is [array]) { $_ -join ',' } else { "$_" } })
  $typed = $MyInvocation.Line.Substring([Math]::Max(0, $MyInvocation.OffsetInLine - 1))
  $call = [System.Management.Automation.Language.Parser]::ParseInput($typed, [ref]$null, [ref]$null).Find(
    { $args[0] -is [System.Management.Automation.Language.CommandAst] }, $false)
  $dashes = [array]::IndexOf(@($call.CommandElements | ForEach-Object { $_.Extent.Text }), '--') - 1
  if ($dashes -ge 0) { $words = @($words | Select-Object -First $dashes) + '--' + @($words | Select-Object -Skip $dashes) }
  $previous = $verb = ''
  foreach ($word in $words) {
    if ($previous -cne '-C' -and -not $word.StartsWith('-')) { $verb = $word; break }
    $previous = $word
  }
  if ($verb -ne 'enter') {
    if ($MyInvocation.ExpectingInput) { $input | & $program @words } else { & $program @words }
    return
  }
  $encoding = [Console]::OutputEncoding
  try {
    [Console]::OutputEncoding = [System.Text.UTF8Encoding]::new($false)
    $output = & $program @words
  } finally { [Console]::OutputEncoding = $encoding }
  if ($LASTEXITCODE -eq 0 -and $output -is [string] -and (Test-Path -LiteralPath $output -PathType Container)) {
    Set-Location -LiteralPath $output
  } else { $output }
}
Register-ArgumentCompleter -Native -CommandName wtask -ScriptBlock {
  param($typed, $call, $cursor)
  $program = Get-Command wtask -CommandType Application | Select-Object -First 1
  $words = @($call.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  & $program complete '--' @words 2>$null | Where-Object { $_.StartsWith($typed) }
}
`;

export const SHELL_SCRIPTS = { bash, zsh, fish, powershell, pwsh: powershell };
