"""The tests of the jury's programs, as the 2025-09 format keeps them under data/."""

from judge.formats.export.files import Files, safe_name, yaml_bytes
from judge.formats.export.testdata import validator_names
from judge.formats.icpc.testdata import JURY_FOLDERS
from judge.model.problem import Problem


def jury_test_files(problem: Problem, flags: list[str]) -> Files:
    """`flags` are those of the default output validator. The tests' cases must be prepared."""
    folders = {kind: f"data/{folder}" for folder, kind in JURY_FOLDERS.items()}
    names, width = validator_names(problem), len(str(len(problem.jury_tests)))
    files: Files = {}
    for number, test in enumerate(problem.jury_tests, 1):
        case, folder = test.case, folders[test.kind]
        path = f"{folder}/{number:0{width}}-{safe_name(case.name).replace('.', '_')}"
        files[f"{path}.in"] = case.data
        if test.kind != "invalid":
            files |= {f"{path}.ans": case.answer or b"", f"{path}.out": test.output}
            if flags:
                files[f"{folder}/test_group.yaml"] = yaml_bytes({"output_validator_args": flags})
        elif groups := [names[group] for group in case.groups if group in names]:
            files[f"{path}.yaml"] = yaml_bytes({"input_validator_args": ["group", *groups]})
    return files
