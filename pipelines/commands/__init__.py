"""The subcommands of `inarow` that start flows or servers. inarow.cli finds them by name."""
