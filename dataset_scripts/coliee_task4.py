"""Export Task 4 as parquet: python dataset_scripts/coliee_task4.py --data DIR --out FOLDER."""

from coliee_hf.data.export import main

if __name__ == "__main__":
    main("task4")
