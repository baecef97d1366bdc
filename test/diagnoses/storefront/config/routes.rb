Rails.application.routes.draw do
  resources :products
  resources :shelves, :orders, :searches, :payments, :visits, :exports, :forecasts, :inventories, only: :show
end
