#compdef flamereport

local -a subcommands specifications
subcommands=(
  # generated: commands
  # generated: end
)
specifications=(
  # generated: options
  # generated: end
)

# Only the very first word can be a command.
if (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
  _alternative 'commands:command:{_describe command subcommands}' 'files:capture:_files'
else
  _arguments -S $specifications '*:capture:_files'
fi
