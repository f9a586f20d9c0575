from reviewclust.cli import main

main()
