from scopestore.cli import main

main()
