from nightbench.cli.main import main

main()
