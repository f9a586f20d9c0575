from reviewclust.studies.paper import main

if __name__ == "__main__":
    main()
