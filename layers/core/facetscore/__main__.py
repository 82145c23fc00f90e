from facetscore.cli.main import main

main()
