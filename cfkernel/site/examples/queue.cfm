tray = createObject("java",
    "java.util.concurrent.ArrayBlockingQueue"
).init(1);

thread name="baker" {
    tray.put("bun");
    tray.put("pie");
    tray.put("tart");
}

for (n = 1; n <= 3; n++) {
    sleep(200);
    writeOutput(tray.take() & " ");
}
thread action="join" name="baker";
