from reviewclust.studies.accuracy import main

if __name__ == "__main__":
    main()
