"""Export Task 2 as parquet: python dataset_scripts/coliee_task2.py --data DIR --out FOLDER."""

from coliee_hf.data.export import main

if __name__ == "__main__":
    main("task2")
