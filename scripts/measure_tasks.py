from reviewclust.studies.tasks import main

if __name__ == "__main__":
    main()
