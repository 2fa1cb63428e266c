"""The subcommands that talk to a board, over mpremote's transport."""
