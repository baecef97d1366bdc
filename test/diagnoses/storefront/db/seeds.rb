Product.insert_all(Array.new(5000) { { name: "Product #{_1}", price: _1 % 90, description: "Well made. " * 40 } })
