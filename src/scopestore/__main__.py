"""Where the program starts. It imports nothing before it can answer Ctrl-C."""


def main() -> None:
    try:
        from scopestore import cli

        cli.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except RuntimeError as error:  # Python 3.11 wraps an interrupt that comes as a class is made.
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise SystemExit(130) from None
        raise


if __name__ == "__main__":
    main()
