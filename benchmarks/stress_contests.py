"""Real contests: how many of the jury's wrong and slow solutions does `judge stress` break?

    python -m benchmarks.stress_contests FOLDER [--time 30] [--kinds wrong,slow] [NAME...]

FOLDER/manifest.yaml lists ICPC packages. Paths are from FOLDER, and those of programs from the
package's `submissions/`:

    - package: ../contest/trip
      contest: Some Contest
      spec: specs/trip.yaml
      unsaid: a path exists       # optional: a promise of the statement that the spec leaves out
      validator: specs/trip.py    # optional: a validator of your own that checks that promise
      time_limit: 2
      validator_args: [n=1000]    # optional: those of the group with the full bounds
      accepted: [accepted/a.cpp, accepted/b.py]
      wrong: [wrong_answer/greedy.py]
      slow: [time_limit_exceeded/naive.cpp]

`stress` gets a copy of the package with only the samples and the `accepted` programs. Each
counterexample is given to the package's input validators, which run here and not in the judge.
Results are added to a file as they come, and a solution that is already in it is not run again.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

KINDS = ("wrong", "slow", "accepted")
LEFT_OUT = shutil.ignore_patterns("data", "submissions", "generators", "attachments", "manual*")


def copy_of(folder, entry):
    """The package without its secret cases, and with the entry's solutions."""
    package = folder / entry["package"]
    copy = folder / "work" / package.name
    if not copy.exists():
        shutil.copytree(package, copy, ignore=LEFT_OUT)
        shutil.copytree(package / "data/sample", copy / "data/sample")
    if arguments := " ".join(entry.get("validator_args", ())):
        # New inputs are validated as samples are, whose bounds may be narrower.
        path = copy / "data/sample/testdata.yaml"
        settings = yaml.safe_load(path.read_text()) if path.exists() else {}
        settings["input_validator_flags"] = arguments
        path.write_text(yaml.dump(settings))
    if "validator" in entry:
        (copy / "input_validators").mkdir(exist_ok=True)
        shutil.copy(folder / entry["validator"], copy / "input_validators/promise.py")
    shutil.rmtree(copy / "submissions", ignore_errors=True)
    for name in (name for kind in KINDS for name in entry.get(kind, ())):
        source, target = package / "submissions" / name, copy / "submissions" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
    return copy


def validators_of(folder, entry):
    """For each input validator, its command and the exit code that means valid."""
    package, found = folder / entry["package"], []
    arguments = entry.get("validator_args", [])
    for program in sorted(package.glob("input*_validators/[!.]*")):
        files = sorted(program.iterdir()) if program.is_dir() else [program]
        main = next((f for f in files if f.suffix in (".cpp", ".cc", ".py", ".ctd")), None)
        if main is None:
            print(f"cannot run the validator {program}", file=sys.stderr)
        elif main.suffix == ".ctd":
            found.append(([Path(sys.executable).with_name("pyctd"), main], 0))
        elif main.suffix == ".py":
            found.append(([sys.executable, main, *arguments], 42))
        else:
            binary = folder / "work" / f"{package.name}-{program.stem}"
            if not binary.exists():
                subprocess.run(["g++", "-std=gnu++20", "-w", main, "-o", binary], check=True)
            found.append(([binary, *arguments], 42))
    return found


def is_valid(validators, data):
    """None if the package has no validator."""
    verdicts = [
        subprocess.run(command, input=data, capture_output=True).returncode == valid
        for command, valid in validators
    ]
    return all(verdicts) if verdicts else None


def compile_programs(copy, entry):
    """Runs the solutions on the samples, which leaves every program in the judge's cache."""
    command = [sys.executable, "-m", "judge", "run", copy, "--samples", "-j1"]
    subprocess.run([*command, "--time-limit", str(entry["time_limit"])], check=False)


def stress(options, entry, copy, validators, kind, name):
    command = [sys.executable, "-m", "judge", "stress", copy, copy / "submissions" / name]
    command += ["--spec", options.folder / entry["spec"], "--time-limit", entry["time_limit"]]
    command += ["--time", options.time, "--shrink-time", options.shrink_time]
    command += ["--seed", options.seed, "--json", *(["-j", options.jobs] if options.jobs else [])]
    start = time.monotonic()
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    row = {"name": f"{copy.name}/{name}", "contest": entry["contest"], "kind": kind}
    row |= {"broken": False, "exit": finished.returncode, "s": round(time.monotonic() - start, 1)}
    report = json.loads(finished.stdout or "{}")
    if "counterexample" not in report:
        return row | {"error": (finished.stderr or finished.stdout).strip()}
    row |= {key: report[key] for key in ("tried", "search_s", "notices")}
    if found := report["counterexample"]:
        data = found["input"].encode()
        kept = options.results.with_suffix(".inputs") / f"{row['name']}.in"
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(data)
        row |= {"verdict": found["verdict"], "origin": found["origin"]}
        row |= {"valid": is_valid(validators, data), "disputed": bool(found["claims"])}
        row["broken"] = row["valid"] is not False and not row["disputed"]
    return row


def outcome(row):
    if "error" in row:
        return "error: " + " ".join(row["error"].split())[:150]
    if "verdict" not in row:
        return f"survived {row['tried']} inputs"
    doubt = ", but the references disagree" * row["disputed"]
    doubt += ", but the validator rejects the input" * (row["valid"] is False)
    return f"{row['verdict']} after {row['search_s']:.1f} s{doubt}"


def share(rows):
    broken = sum(row["broken"] for row in rows)
    return f"{broken} of {len(rows)} ({broken / len(rows):.0%})" if rows else "none run"


def print_figures(entries, rows):
    print("\n| Contest | Wrong ones broken | Slow ones broken | Accepted ones broken |")
    print("|---|---|---|---|")
    for contest in [*dict.fromkeys(row["contest"] for row in rows), "All"]:
        own = [row for row in rows if contest in (row["contest"], "All")]
        cells = (share([row for row in own if row["kind"] == kind]) for kind in KINDS)
        print(f"| {contest} | {' | '.join(cells)} |")
    for kind in KINDS:
        verdicts = Counter(row["verdict"] for row in rows if row["kind"] == kind and row["broken"])
        if verdicts:
            print(f"{kind}: " + ", ".join(f"{n} by {v}" for v, n in verdicts.most_common()))
    valid = Counter(row["valid"] for row in rows if "valid" in row)
    print(f"counterexamples: {valid[True]} accepted by the jury's validators,", end=" ")
    print(f"{valid[False]} rejected, {valid[None]} in packages with no validator")
    print(f"errors: {sum('error' in row for row in rows)}")
    said = sum("unsaid" not in entry for entry in entries)
    print(f"inputs that the spec says in full: {said} of {len(entries)}")


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("names", nargs="*", help="only solutions whose names contain one of these")
    parser.add_argument("--kinds", default="wrong,slow", help=f"some of {','.join(KINDS)}")
    parser.add_argument("--time", type=float, default=30)
    parser.add_argument("--shrink-time", type=float, default=0)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, help="the -j of each search")
    parser.add_argument("--at-once", type=int, default=1, help="how many searches run together")
    parser.add_argument("--prepare", action="store_true", help="only copy and compile")
    parser.add_argument("--results", type=Path, help="by default, FOLDER/results.jsonl")
    options = parser.parse_intermixed_args()
    options.results = options.results or options.folder / "results.jsonl"
    options.kinds = options.kinds.split(",")
    if not set(options.kinds) <= set(KINDS):
        parser.error(f"--kinds takes some of {','.join(KINDS)}")
    return options


def main():
    options = parse_options()
    # A jury's validator may recurse as deep as its tree.
    resource.setrlimit(
        resource.RLIMIT_STACK, (1 << 29, resource.getrlimit(resource.RLIMIT_STACK)[1])
    )
    entries = yaml.safe_load((options.folder / "manifest.yaml").read_text())
    options.results.touch()
    rows = list(map(json.loads, options.results.read_text().splitlines()))
    rows = {row["name"]: row for row in rows}
    done, waiting = {name for name, row in rows.items() if "error" not in row}, []
    for entry in entries:
        chosen = [
            (kind, name)
            for kind in options.kinds
            for name in entry.get(kind, ())
            if (full := f"{Path(entry['package']).name}/{name}") not in done
            and any(part in full for part in options.names or [""])
        ]
        if chosen:
            prepared = copy_of(options.folder, entry), validators_of(options.folder, entry)
            waiting += [(entry, *prepared, *solution) for solution in chosen]
            if options.prepare:
                compile_programs(prepared[0], entry)
    if options.prepare:
        return

    def run(task):
        row = stress(options, *task)
        rows[row["name"]] = row
        with options.results.open("a") as results:
            results.write(json.dumps(row) + "\n")
        print(f"{row['name']}: {outcome(row)}", flush=True)

    with ThreadPoolExecutor(options.at_once) as pool:
        list(pool.map(run, waiting))
    print_figures(entries, list(rows.values()))


if __name__ == "__main__":
    main()
