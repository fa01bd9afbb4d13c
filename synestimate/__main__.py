from synestimate.cli import main

main()
