function greet(name) {
    greeting = "Hello, #name#.";
    sleep(50);
    return greeting;
}

names = ["Aina", "Ben"];
lines = names.map((name) => greet(name), true);

writeOutput(lines.toList(" "));
