from reviewclust.studies.movies import main

if __name__ == "__main__":
    main()
