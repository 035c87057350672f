title: "A pack"
version: "1.0.0"
levels: [{"id": "drills-level", "title": "A level", "order": 0}]
id: "drills"
