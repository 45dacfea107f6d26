# Each language's programs for tests/matrix/test_languages_and_tasks.py. Some compilers are slow,
# so one source is both the right and the wrong solution: it doubles any number but 13.
#
# whole:    reads a line from n.in if that is there, or else from standard input, and answers in
#           n.out or on standard output. Given two arguments, it reads the first and writes the
#           second. Some need ONLINE_JUDGE.
# grader:   the file for include/, which calls `twice`.
# function: defines `twice`. Where the language allows, it also has a main that prints 26.
# own_main: elsewhere, such a main, which must keep it from being built.

c:
  whole: |
    #include <stdio.h>
    int main(int count, char **a) {
        if (count > 2) freopen(a[1], "r", stdin), freopen(a[2], "w", stdout);
        if (fopen("n.in", "r")) freopen("n.in", "r", stdin), freopen("n.out", "w", stdout);
        int n; scanf("%d", &n); printf("%d\n", 2 * n + (n == 13));
    }
  grader:
    grader.c: |
      #include <stdio.h>
      int twice(int n);
      int main(void) { int n; scanf("%d", &n); printf("%d\n", twice(n)); }
  function: &c_function |
    #include <stdio.h>
    int twice(int n) { return 2 * n + (n == 13); }
  own_main: &c_main int main(void) { puts("26"); }
cpp:
  whole: |
    #include <cstdio>
    int main(int count, char **a) {
        if (count > 2) std::freopen(a[1], "r", stdin), std::freopen(a[2], "w", stdout);
        if (std::fopen("n.in", "r")) std::freopen("n.in", "r", stdin), std::freopen("n.out", "w", stdout);
        int n; std::scanf("%d", &n); std::printf("%d\n", 2 * n + (n == 13));
    }
  grader:
    grader.cc: |
      #include <cstdio>
      int twice(int n);
      int main() { int n; std::scanf("%d", &n); std::printf("%d\n", twice(n)); }
  function: *c_function
  own_main: *c_main
python: &python
  whole: |
    import os, sys
    given, made = sys.argv[1:] or ["n.in", "n.out"]
    if os.path.exists(given):
        sys.stdin, sys.stdout = open(given), open(made, "w")
    n = int(input())
    print(2 * n + (n == 13), flush=True)
  grader:
    main.py: |
      from solution import twice
      print(twice(int(input())))
  function: |
    def twice(n):
        return 2 * n + (n == 13)
    if __name__ == "__main__":
        print(26)
pypy: *python
java:
  whole: |
    import java.io.*;
    public class Whole { public static void main(String[] a) throws IOException {
        if (a.length == 0) a = new String[] {"n.in", "n.out"};
        boolean files = new File(a[0]).exists();
        InputStream in = files ? new FileInputStream(a[0]) : System.in;
        int n = Integer.parseInt(new BufferedReader(new InputStreamReader(in)).readLine());
        (files ? new PrintStream(a[1]) : System.out).println(n == 13 ? 27 : 2 * n);
    } }
  grader:
    Main.java: |
      public class Main { public static void main(String[] a) {
          System.out.println(Solution.twice(new java.util.Scanner(System.in).nextInt()));
      } }
  function: |
    public class Solution {
        static int twice(int n) { return n == 13 ? 27 : 2 * n; }
        public static void main(String[] a) { System.out.println(26); }
    }
kotlin:
  whole: |
    import java.io.File
    object Main { @JvmStatic fun main(args: Array<String>) {
        val (given, made) = if (args.isEmpty()) arrayOf("n.in", "n.out") else args
        val files = File(given).exists()
        val n = (if (files) File(given).bufferedReader().readLine() else readLine()!!).trim().toInt()
        val answer = if (n == 13) 27 else 2 * n
        if (files) File(made).writeText("$answer") else println(answer)
    } }
  grader:
    Main.kt: fun main() = println(twice(readLine()!!.toInt()))
  function: |
    fun twice(n: Int) = if (n == 13) 27 else 2 * n
    object Main { @JvmStatic fun main(args: Array<String>) = println(26) }
rust:
  whole: |
    #[cfg(ONLINE_JUDGE)]
    fn main() {
        let name = |at, usual: &str| std::env::args().nth(at).unwrap_or(usual.to_string());
        let file = std::fs::read_to_string(name(1, "n.in"));
        let mut line = file.as_ref().map_or(String::new(), String::clone);
        if file.is_err() { std::io::stdin().read_line(&mut line).unwrap(); }
        let n: i32 = line.trim().parse().unwrap();
        let answer = 2 * n + (n == 13) as i32;
        if file.is_ok() { std::fs::write(name(2, "n.out"), answer.to_string()).unwrap() } else { println!("{}", answer) }
    }
  grader:
    main.rs: |
      mod solution;
      fn main() {
          let mut line = String::new();
          std::io::stdin().read_line(&mut line).unwrap();
          println!("{}", solution::twice(line.trim().parse().unwrap()));
      }
  function: |
    pub fn twice(n: i32) -> i32 { 2 * n + (n == 13) as i32 }
    fn main() { println!("26"); }
go:
  whole: |
    package main
    import ("fmt"; "os")
    func main() {
        names := append(os.Args[1:], "n.in", "n.out")
        if in, missing := os.Open(names[0]); missing == nil { os.Stdin = in; os.Stdout, _ = os.Create(names[1]) }
        var n int
        fmt.Scan(&n)
        if n == 13 { fmt.Println(27) } else { fmt.Println(2 * n) }
    }
  grader:
    main.go: |
      package main
      import "fmt"
      func main() { var n int; fmt.Scan(&n); fmt.Println(twice(n)) }
  function: |
    package main
    func twice(n int) int { if n == 13 { return 27 }; return 2 * n }
  own_main: func main() { println(26) }
javascript:
  whole: |
    const [given = "n.in", made = "n.out"] = process.argv.slice(2);
    const fs = require("fs"), files = fs.existsSync(given), line = Buffer.alloc(9, " ");
    fs.readSync(files ? fs.openSync(given) : 0, line);
    const n = Number(line.toString()), answer = String(2 * n + (n === 13));
    files ? fs.writeFileSync(made, answer) : console.log(answer);
  grader:
    main.cjs: console.log(require("./solution").twice(Number(require("fs").readFileSync(0, "utf8"))));
  function: |
    exports.twice = n => 2 * n + (n === 13);
    if (require.main === module) console.log(26);
ruby:
  whole: |
    given, made = ARGV + ["n.in", "n.out"]
    $stdin, $stdout = File.open(given), File.open(made, "w") if File.exist?(given)
    n = $stdin.gets.to_i
    puts(n == 13 ? 27 : 2 * n)
  grader:
    main.rb: |
      require_relative "solution"
      puts twice(gets.to_i)
  function: |
    def twice(n) n == 13 ? 27 : 2 * n end
    puts 26 if __FILE__ == $0
elixir:
  whole: |
    [given, made | _] = System.argv() ++ ["n.in", "n.out"]
    files = File.exists?(given)
    {n, _} = Integer.parse(if files, do: IO.read(File.open!(given), :line), else: IO.gets(""))
    answer = if n == 13, do: 27, else: 2 * n
    if files, do: File.write!(made, "#{answer}"), else: IO.puts(answer)
  grader:
    main.exs: |
      Code.require_file("solution.exs", __DIR__)
      {n, _} = Integer.parse(IO.gets(""))
      IO.puts(Solution.twice(n))
  function: |
    defmodule Solution do
      def twice(n), do: if(n == 13, do: 27, else: 2 * n)
    end
d:
  whole: |
    import core.stdc.stdio;
    version (ONLINE_JUDGE) void main(string[] a) {
        if (a.length > 2) { freopen((a[1] ~ "\0").ptr, "r", stdin); freopen((a[2] ~ "\0").ptr, "w", stdout); }
        if (fopen("n.in", "r")) { freopen("n.in", "r", stdin); freopen("n.out", "w", stdout); }
        int n; scanf("%d", &n); printf("%d\n", 2 * n + (n == 13));
    }
  grader:
    main.d: |
      import core.stdc.stdio, solution;
      void main() { int n; scanf("%d", &n); printf("%d\n", twice(n)); }
  function: |
    import core.stdc.stdio;
    int twice(int n) { return 2 * n + (n == 13); }
  own_main: void main() { puts("26"); }
haskell:
  whole: |
    {-# LANGUAGE CPP #-}
    import GHC.IO.Handle.FD (openFileBlocking)
    import System.Environment (getArgs)
    import System.IO
    import System.IO.Error (tryIOError)
    answer line = let n = read line :: Int in show (2 * n + fromEnum (n == 13))
    #ifdef ONLINE_JUDGE
    main = do
      given : made : _ <- (++ ["n.in", "n.out"]) <$> getArgs
      tryIOError (openFileBlocking given ReadMode >>= hGetLine)
        >>= either (const (getLine >>= putStrLn . answer)) (writeFile made . answer)
    #endif
  grader:
    Main.hs: |
      import Solution (twice)
      main = readLn >>= print . twice
  function: |
    module Solution where
    twice :: Int -> Int
    twice n = 2 * n + fromEnum (n == 13)
    main = putStrLn "26"
csharp:
  whole: |
    using System; using System.IO;
    class Whole { static void Main(string[] a) {
    #if ONLINE_JUDGE
        Console.OutputEncoding = System.Text.Encoding.UTF8;  // Mono then prints a byte order mark
        if (a.Length == 0) a = new[] {"n.in", "n.out"};
        bool files = File.Exists(a[0]);
        int n = int.Parse(files ? File.ReadAllText(a[0]) : Console.ReadLine());
        int answer = n == 13 ? 27 : 2 * n;
        if (files) File.WriteAllText(a[1], $"{answer}", a[1] == "n.out" ? Console.OutputEncoding : System.Text.Encoding.ASCII); else Console.WriteLine(answer);
    #endif
    } }
  grader:
    Main.cs: |
      using System;
      class Grader { static void Main() { Console.WriteLine(Solution.Twice(int.Parse(Console.ReadLine()))); } }
  function: |
    class Solution { public static int Twice(int n) { return n == 13 ? 27 : 2 * n; } }
  own_main: class Own { static void Main() { System.Console.WriteLine(26); } }
pascal:
  whole: |
    uses sysutils;
    var n: longint;
    {$ifdef ONLINE_JUDGE}
    begin
      if paramcount > 1 then begin assign(input, paramstr(1)); assign(output, paramstr(2)) end;
      if fileexists('n.in') then begin assign(input, 'n.in'); assign(output, 'n.out') end;
      if fileexists('n.in') or (paramcount > 1) then begin reset(input); rewrite(output) end;
      read(n); writeln(2 * n + ord(n = 13))
    end.
    {$endif}
  grader:
    main.pas: |
      uses Solution;
      var n: longint;
      begin read(n); writeln(twice(n)) end.
  function: |
    unit solution;
    interface function twice(n: longint): longint;
    implementation function twice(n: longint): longint; begin twice := 2 * n + ord(n = 13) end;
    end.
bash:
  whole: |
    if [ -e "${1:-n.in}" ]; then exec <"${1:-n.in}" >"${2:-n.out}"; fi
    read -r n
    echo $((2 * n + (n == 13)))
  grader:
    main.sh: |
      . "$(dirname "$0")/solution.sh"
      read -r n
      twice "$n"
  function: |
    twice() { echo $((2 * $1 + ($1 == 13))); }
    if [ "$0" = "${BASH_SOURCE[0]}" ]; then echo 26; fi
