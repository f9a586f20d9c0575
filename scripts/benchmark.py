from reviewclust.studies.benchmark import main

if __name__ == "__main__":
    main()
