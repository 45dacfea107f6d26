# One program per language. It reads a word: "sum" prints 42, "crash" fails, "spin" computes for
# far longer than any limit here, and "hog" holds 600 MB or more. Each stops by itself.

two-sum.c: |
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  int main(void) {
      char word[9]; scanf("%8s", word);
      if (word[0] == 'c') abort();
      if (word[1] == 'p') for (volatile long i = 0; i < 1e11; i++) {}
      if (word[0] == 'h') { volatile char *p = malloc(600 << 20); for (int i = 0; i < 600 << 20; i += 4096) p[i] = 1; }
      puts("42");
  }
two-sum.cpp: |
  #include <iostream>
  #include <vector>
  int main() {
      std::string word; std::cin >> word;
      if (word == "crash") throw 1;
      if (word == "spin") for (long i = 0; i < 1e11; i++) asm volatile("");
      std::vector<char> held(word == "hog" ? 600 << 20 : 1, 42);
      std::cout << int(held[word.size() % held.size()]) << "\n";
  }
two-sum.py: &python |
  word = input()
  assert word != "crash"
  for i in range(10**11 if word == "spin" else 0):
      word = str(i)
  held = [bytes([i]) * 10**7 for i in range(60 if word == "hog" else 0)]
  print(42 + len(held))
two-sum.pypy: *python
two-sum.java: |
  import java.util.*;
  // public class Decoy
  class Helper { public class Inner {} }
  public class Foo {
      static volatile long counter;
      public static void main(String[] arguments) {
          String word = new Scanner(System.in).next();
          if (word.equals("crash")) throw new IllegalStateException();
          if (word.equals("spin")) while (counter < 1e10) counter++;
          List<byte[]> held = new ArrayList<>();
          if (word.equals("hog")) for (int i = 0; i < 60; i++) held.add(new byte[10_000_000]);
          // Garbage, several times the limit, is no reason for MLE.
          for (int i = 0; i < 80; i++) counter += new byte[10_000_000].length;
          System.out.println(42 + held.size());
      }
  }
two-sum.kt: |
  @Volatile var counter = 0L
  fun main() {
      val word = readLine()!!
      check(word != "crash")
      if (word == "spin") while (counter < 1e10) counter++
      val held = List(if (word == "hog") 60 else 0) { ByteArray(10_000_000) }
      println(42 + held.size)
  }
two sum.rs: |
  fn main() {
      let mut word = String::new();
      std::io::stdin().read_line(&mut word).unwrap();
      let word = word.trim();
      assert!(word != "crash");
      if word == "spin" { for i in 0..100_000_000_000u64 { unsafe { std::ptr::read_volatile(&i); } } }
      let held = vec![42u8; if word == "hog" { 600 << 20 } else { 1 }];
      println!("{}", unsafe { std::ptr::read_volatile(&held[held.len() - 1]) });
  }
two_sum_test.go: |
  package main
  import "fmt"
  func main() {
      var word string
      fmt.Scan(&word)
      if word == "crash" { panic(word) }
      total := 42
      for i := 0; word == "spin" && i < 1e11; i++ { total ^= i }
      if word == "hog" {
          held := make([]byte, 600<<20)
          for i := range held { held[i] = 1 }
      }
      fmt.Println(total)
  }
two-sum.js: |
  const word = require("fs").readFileSync("/dev/stdin", "utf8").trim();
  if (word === "crash") throw new Error(word);
  let total = 42;
  if (word === "spin") for (let i = 0; i < 1e11; i++) total ^= i;
  const held = Array.from({length: word === "hog" ? 80 : 0}, () => Array(1e6).fill(0.5));
  const depth = n => n && depth(n - 1) + 1;
  console.log(total + held.length + depth(1e6) - 1e6);
two-sum.rb: |
  word = gets.strip
  raise word if word == "crash"
  (10**9).times {} if word == "spin"
  held = Array.new(word == "hog" ? 60 : 0) { "x" * 10**7 }
  puts 42 + held.size
two-sum.exs: |
  # The judge calls Main.main.
  defmodule Main do
    def main do
      word = String.trim(IO.gets(""))
      if word == "crash", do: raise(word)
      if word == "spin", do: Enum.reduce(1..10_000_000_000, 0, &max/2)
      held = if word == "hog", do: Enum.map(1..60, &:binary.copy(<<&1>>, 10_000_000)), else: []
      IO.puts(42 + length(held))
    end
  end
two-sum.d: |
  import core.volatile, std.stdio, std.string;
  void main() {
      auto word = readln.strip;
      if (word == "crash") throw new Exception(word);
      ulong counter;
      if (word == "spin") foreach (i; 0 .. 100_000_000_000) volatileStore(&counter, i);
      auto held = new ubyte[word == "hog" ? 600 << 20 : 1];
      held[] = 42;
      writeln(held[$ - 1]);
  }
two-sum.hs: |
  import qualified Data.ByteString as B
  import Data.List (foldl')
  main = do
    word <- getLine
    print $ case word of
      "crash" -> error word
      "spin" -> fromInteger (foldl' (+) 0 [1 .. 10 ^ 10])
      "hog" -> B.count 1 (B.replicate (600 * 2 ^ 20) 1)
      _ -> 42
two-sum.cs: |
  using System;
  class Program {
      static volatile int counter;
      static unsafe void Main() {
          string word = Console.ReadLine();
          if (word == "crash") throw new Exception(word);
          if (word == "spin") for (long i = 0; i < 1e11; i++) counter++;
          var held = new byte[word == "hog" ? 600 << 20 : 1];
          for (int i = 0; i < held.Length; i += 4096) held[i] = 42;
          Console.WriteLine(new System.Numerics.BigInteger(held[0]));
      }
  }
two sum.pas: |
  var word: string; i: int64; held: array of byte;
  begin
    readln(word);
    if word = 'crash' then runerror(201);
    if word = 'spin' then for i := 1 to 100000000000 do word[1] := 's';
    if word = 'hog' then setlength(held, 600 shl 20);
    writeln(42)
  end.
two-sum.sh: |
  read -r word
  case $word in
    crash) exit 1 ;;
    spin) for ((i = 0; i < 30000000; i++)); do :; done ;;
    hog) head -c 600M /dev/zero | tail -n 1 | wc -c ;;
  esac
  cat <<<42 >/dev/stdout
