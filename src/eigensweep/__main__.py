from eigensweep.cli import main

main()
