"""Writers of the organisers' layouts, with invented text. They share no code with the readers."""

import json
import zipfile
from xml.sax.saxutils import escape

CODE = """\
Civil Code (Part I and Part II)
Part I Dealings
Chapter I Persons
Section 1 Capacity
(Full Age)
Article 1  (1) A person is of full age at nineteen.
(2) Paragraph (1) yields to Article 3-2 (2) in the following cases:
(i) an apprentice buys tools.
Article 2  A junior may accept a gift.
Section 2 Apprentices
Article 3-2  An apprentice may buy tools.
Article 4  Deleted
Articles 5 to 7  Deleted
Part II Things
(Bees (Swarms))
Article 8  A keeper may follow a swarm.
Articles 9 and 10  Deleted
"""

CODE_JP = """\
民法（第一編）
第一編　総則
第一章　人
第一節　能力
（成年）
第一条　人は、十九歳をもって成年とする。
２　前項の規定は、第三条の二の場合には、適用しない。
第三条の二　見習いは、道具を買うことができる。
第四条　削除
第五条から第七条まで　削除
第二章　物
（蜜蜂の群れ）
第三百九十八条の二十二　飼い主は、群れを追うことができる。
第７２４条の２　請求権は、五年で消滅する。
"""


def write(folder, files):
    """Write text as it is, and anything else as JSON."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def below(prefix, files):
    return {f"{prefix}/{name}": content for name, content in files.items()}


def without(files, part):
    return {name: content for name, content in files.items() if part not in name}


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(
                name, content if isinstance(content, str | bytes) else json.dumps(content)
            )
    return path


def xml(*pairs):
    """Each pair is (id, label or None, t1 or None, t2)."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<dataset>"]
    for name, label, t1, t2 in pairs:
        lines.append(f'<pair id="{name}"' + (f' label="{label}">' if label else ">"))
        lines += [f"<t1>\n{escape(t1)}\n</t1>"] if t1 else []
        lines.append(f"<t2>\n{escape(t2)}\n</t2>\n</pair>")
    return "\n".join([*lines, "</dataset>"])


def exam(name, labels=True, articles=True):
    pairs = [
        (f"{name}-2-A", "Y", "Article 8\nA keeper may follow bees.", f"Bees, asks {name}."),
        (f"{name}-1-I", "N", "Article 1 (1) Nineteen.\nArticle 3-2\nTools.", f"Age, asks {name}."),
    ]
    return xml(*((i, labels and y, articles and t1, t2) for i, y, t1, t2 in pairs))


def statute(*exams):
    files = {f"train/riteval_{name}_en.xml": exam(name) for name in exams}
    return {"text/civil_code_en-1to724-2.txt": CODE, **files}


def task2_folders(folder, numbers, topic="fragment"):
    files = {}
    for number in numbers:
        texts = {
            "base_case.txt": f"base {number}",
            "entailed_fragment.txt": f" {topic} {number}\r\n",
        }
        texts |= {f"paragraphs/00{n}.txt": f"[{n}]\r\n{topic} {number}" for n in (1, 2, 3)}
        files |= below(f"{folder}/{number:03}", texts)
    return files


def task2(numbers, year=2022):
    labels = {f"{number:03}": ["002.txt"] for number in numbers}
    folders = task2_folders(f"task2_train_files_{year}", numbers)
    return {**folders, f"task2_train_labels_{year}.json": labels}


def pool(folder, topic="case"):
    return {f"{folder}/{n:06}.txt": f"{topic} {n}" for n in range(1, 15)}


def task1(suffix=""):
    labels = {f"{n:06}.txt": [f"{n + 1:06}.txt"] for n in range(10, 0, -1)}
    return {**pool(f"task1_train_files{suffix}"), f"task1_train_labels{suffix}.json": labels}


def everything():
    return {
        **below("task1", {**task1(), "task1_test_no_labels.json": ["000012.txt", "000011.txt"]}),
        **below("task2", task2([1, 2, 3, 326, 327, 426])),
        **below("statute", statute("H30", "R01", "R02")),
    }
